# The warm start learns from rated candidates: it imitates the best, and comes to doubt the worse of two.
include: plain.yaml
output_dir: runs/compared
dataset: later-ratings
compare: true
learning_rate: 2.5e-4
warmup_steps: 15
per_device_train_batch_size: 5
per_device_eval_batch_size: 5
