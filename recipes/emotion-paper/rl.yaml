# A stage of train.yaml: REINFORCE on a sum of rewards, with the anchor, fine-tuning the whole model.
stage: rl
output_dir: runs/reinforce
styles: [joy-high]
combine: sum
rewards: {similarity: 0.75, fluency: 0.75, emotion: 1, intensity: 1, naturalness: {start: 1, delay: 200}}
# With these three, GRPO is REINFORCE with the group's mean as its baseline.
loss_type: dr_grpo
scale_rewards: none
beta: 0
anchor_weight: 0.75
anchor_refresh_steps: 8000
lora_rank: 0
learning_rate: 1.0e-5
lr_scheduler_type: constant
per_device_train_batch_size: 6
num_generations: 2
max_completion_length: 48
max_steps: 75000
logging_steps: 100
save_steps: 1000
