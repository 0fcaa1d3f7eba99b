# The RL stage for one style, which `styles` names.
stage: rl
dataset: sources
max_source_words: 18
lora_rank: 4
lora_alpha: 16

combine: product
rewards:
  emotion: 1
  intensity: 3
  similarity: 1.5
  fluency: 1
  naturalness: {start: 0.05, delay: 10}
  facts: 0.5
  stutter: 1
  padding: 1
  voice: 0.5
  tacked_on: 1
  stock_phrase: 0.5
# Half the cost of the models that `emorl evaluate` uses, which therefore never give a reward.
similarity_model: sentence-transformers/all-MiniLM-L6-v2
language_model: distilbert/distilgpt2

per_device_train_batch_size: 32
num_generations: 4
temperature: 0.9
max_completion_length: 56
beta: 0.08
learning_rate: 5.0e-4
warmup_steps: 2
max_steps: 30
scale_rewards: group # else the easy sentences, whose products are largest, would give most of the gradient

logging_steps: 10
per_device_eval_batch_size: 36
eval_strategy: steps
eval_rows: 36
eval_steps: 15
save_steps: 15
