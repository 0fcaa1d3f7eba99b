# A stage of train.yaml: the warm start learns to paraphrase. For the ablation, add --learns_from denoising.
stage: warm_start
output_dir: runs/paraphrase
dataset: paranmt-sample
learns_from: paraphrases
mask_rate: 0.15
learning_rate: 6.0e-4
warmup_steps: 10
num_train_epochs: 1
per_device_train_batch_size: 24
per_device_eval_batch_size: 24
logging_steps: 20
save_steps: 100
