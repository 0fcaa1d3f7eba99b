# MiniLM with LoRA tells posts about self-harm or a death from everyday ones.
stage: filter
output_dir: runs/grave
base_model: sentence-transformers/all-MiniLM-L12-v2
label: topic
dataset: grave
lora_rank: 4
lora_alpha: 16
learning_rate: 2.0e-3
warmup_steps: 10
num_train_epochs: 4
train_sampling_strategy: random
per_device_train_batch_size: 32
logging_steps: 20
