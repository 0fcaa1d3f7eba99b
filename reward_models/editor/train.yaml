# One RoBERTa trunk with LoRA gives the chance that an editor keeps a rewrite.
stage: editor
output_dir: runs/editor
base_model: FacebookAI/roberta-base
dataset: ratings
first_layer: 3
lora_rank: 16
learning_rate: 5.0e-4
warmup_steps: 40
weight_decay: 0.05
num_train_epochs: 1.5
per_device_train_batch_size: 24
logging_steps: 50
save_steps: 100
