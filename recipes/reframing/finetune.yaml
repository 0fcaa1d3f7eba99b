# Stage 2, with the settings of the authors' ST2PG. Without two_encoders and flow, it is the plain baseline.
stage: reframer
output_dir: runs/baseline
base_model: facebook/bart-base
dataset: ppf
learning_rate: 4.0e-5
num_train_epochs: 2
per_device_train_batch_size: 16
per_device_eval_batch_size: 16
logging_steps: 50
save_steps: 200
save_total_limit: 1
