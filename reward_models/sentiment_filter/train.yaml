# BERT with LoRA labels a text negative, neutral or positive.
stage: filter
output_dir: runs/sentiment-filter
label: sentiment
dataset: sentiment
max_rows: 6000
first_layer: 3
learning_rate: 5.0e-4
warmup_steps: 20
num_train_epochs: 1
per_device_train_batch_size: 24
logging_steps: 50
save_steps: 100
