"""The gesture paper's own pipeline on NUS-II, under its protocol and on unseen people."""

import numpy as np
import torch
from footage import data_parser
from sklearn.model_selection import GroupKFold

from skin_detection_ros.gesture.edges import find_edges, fuse
from skin_detection_ros.gesture.network import compile_network, shrink
from skin_detection_ros.io.pictures import read_picture
from skin_detection_ros.offline.fit_edges import fit_edges
from skin_detection_ros.offline.gesture_examples import find_examples


def main() -> None:
    parser = data_parser(__doc__)
    parser.add_argument("--epochs", type=int, default=15)
    args = parser.parse_args()
    torch.set_num_threads(1)
    examples = find_examples(args.data / "test/gestures/nus2")
    copies = []
    for example in examples:
        bgr = read_picture(example.picture)
        fused = fuse(bgr, edges := find_edges(bgr))
        copies += map(shrink, (edges, fused, ~fused))
    inputs = np.array(copies)
    labels = np.unique([e.label for e in examples], return_inverse=True)[1].repeat(3)

    def accuracy(train: np.ndarray, test: np.ndarray) -> float:
        network = compile_network(fit_edges(inputs[train], labels[train], args.epochs))
        return float(np.mean([network(inputs[i])[0].argmax() == labels[i] for i in test]))

    order = np.random.default_rng(0).permutation(len(inputs))
    print(f"the paper's protocol: {accuracy(order[:3840], order[4800:]):.4f}", flush=True)
    groups = np.repeat([example.group for example in examples], 3)
    folds = [accuracy(*fold) for fold in GroupKFold(5).split(inputs, groups=groups)]
    print(f"unseen people: {np.mean(folds):.4f}, by fold {np.round(folds, 3)}")


if __name__ == "__main__":
    main()
