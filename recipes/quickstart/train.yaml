# A short RL run for joy-high, from the shipped warm start, on sentences in the package.
include: ../emotion/rl.yaml
output_dir: runs/quickstart
styles: [joy-high]
dataset: demo-sources
max_source_words: 14
learning_rate: 6.0e-4
max_steps: 20
save_steps: 10
logging_steps: 5
eval_rows: 24
eval_on_start: true
load_best_model_at_end: false
