# The warm start goes on with the plain demonstrations, whose edits a small model can make well.
stage: warm_start
output_dir: runs/plain
dataset: plain-demos
learning_rate: 6.0e-4
warmup_steps: 20
num_train_epochs: 1
train_sampling_strategy: random
per_device_train_batch_size: 24
per_device_eval_batch_size: 24
logging_steps: 20
save_steps: 100
