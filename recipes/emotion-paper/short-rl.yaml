# A stage of short.yaml: rl.yaml with LoRA, larger batches and fewer steps. The anchor is refreshed as many times.
include: rl.yaml
lora_rank: 8
learning_rate: 3.0e-4
per_device_train_batch_size: 24
num_generations: 4
max_source_words: 20
max_steps: 280
anchor_refresh_steps: 30
logging_steps: 10
save_steps: 20
