# BERT with LoRA reads two sentences together, and rates their similarity from 0 to 5.
include: ../sentiment_filter/train.yaml
output_dir: runs/similarity-filter
label: similarity
dataset: stsb
max_rows: null
