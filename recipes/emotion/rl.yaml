# What the shared RL stage and the eight pairs' stages have in common.
stage: rl
dataset: sources
max_source_words: 22
lora_rank: 4
lora_alpha: 16

combine: product
rewards:
  emotion: 1
  intensity: 1
  similarity: 1.5
  fluency: 0.7
  naturalness: {start: 0.1, delay: 10}
  facts: 0.5
  stutter: 1
  padding: 1
  voice: 0.5
  stock_phrase: 1
# Half the cost of the models that `emorl evaluate` uses, which therefore never give a reward.
similarity_model: sentence-transformers/all-MiniLM-L6-v2
language_model: distilbert/distilgpt2

per_device_train_batch_size: 32
num_generations: 4
temperature: 0.9
max_completion_length: 48
beta: 0.05
scale_rewards: batch

logging_steps: 8
per_device_eval_batch_size: 24
eval_strategy: steps
eval_steps: 20
save_steps: 20
load_best_model_at_end: true
