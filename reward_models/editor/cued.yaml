# The editor goes on with the ratings of cued candidates, comparing those of one source.
stage: editor
output_dir: runs/cued-editor
dataset: cued-ratings
compare: true
learning_rate: 4.0e-4
warmup_steps: 20
weight_decay: 0.05
max_steps: 530
per_device_train_batch_size: 7
logging_steps: 50
save_steps: 100
