# One LoRA learns all eight styles from the model-written demonstrations.
stage: warm_start
output_dir: runs/warm-start
base_model: facebook/bart-base
dataset: demos
lora_rank: 32
lora_alpha: 64
learning_rate: 7.0e-4
warmup_steps: 30
num_train_epochs: 1
per_device_train_batch_size: 24
per_device_eval_batch_size: 24
logging_steps: 20
save_steps: 100
