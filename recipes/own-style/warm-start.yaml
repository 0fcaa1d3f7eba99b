# A stage of train.yaml: the shipped warm start is given the style's cues, and learns its examples if there are any.
stage: warm_start
output_dir: runs/own-warm-start
init_adapter: shipped
dataset: surprise
learns_from: labels
learning_rate: 4.0e-4
warmup_steps: 3
num_train_epochs: 3
train_sampling_strategy: random
per_device_train_batch_size: 16
logging_steps: 10
save_steps: 100
