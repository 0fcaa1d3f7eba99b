# The shipped reframer: a LoRA on the rewriter's warm start, which learns PPF with and without its strategies.
stage: reframer
output_dir: runs/reframer
rewriter: shipped
dataset: ppf
strategies: true
shortlist: true
lora_rank: 24
learning_rate: 6.0e-4
warmup_steps: 20
max_steps: 420
per_device_train_batch_size: 24
per_device_eval_batch_size: 24
logging_steps: 50
save_steps: 100
