# A stage of short.yaml: rl.yaml with LoRA, larger batches and fewer steps. The anchor is refreshed as many times.
include: rl.yaml
lora_rank: 8
learning_rate: 8.0e-5 # at 3e-4, joy-high writes "happy happy happy" within 40 steps
per_device_train_batch_size: 24
num_generations: 4
max_source_words: 20
max_steps: 160
anchor_refresh_steps: 17
logging_steps: 10
save_steps: 20
