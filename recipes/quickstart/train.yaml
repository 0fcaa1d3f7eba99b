# A short RL run for joy-high, from the shipped warm start, on sentences in the package.
include: ../emotion/rl.yaml
output_dir: runs/quickstart
styles: [joy-high]
dataset: demo-sources
max_source_words: 14
max_steps: 20
save_steps: 10
logging_steps: 5
eval_strategy: steps
eval_on_start: true
eval_steps: 20
