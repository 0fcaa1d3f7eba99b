# The RL stage for one style, which `styles` names.
stage: rl
dataset: sources
max_source_words: 20
lora_rank: 4
lora_alpha: 16

combine: product
rewards:
  editor: 1.5
  emotion: 1
  intensity: 1.5
  similarity: 1
  facts: 0.5
  stutter: 1
  padding: 1
  voice: 0.5
  tacked_on: 1
  stock_phrase: 1.5
# Cheaper than the model that `emorl evaluate` uses, which therefore never gives a reward.
similarity_model: sentence-transformers/all-MiniLM-L6-v2

per_device_train_batch_size: 32
num_generations: 4
temperature: 0.9
max_completion_length: 48
beta: 0.1
learning_rate: 4.0e-4
warmup_steps: 2
max_steps: 20
scale_rewards: group # else the easy sentences, whose products are largest, would give most of the gradient

logging_steps: 10
per_device_eval_batch_size: 36
eval_rows: 36
save_steps: 20
