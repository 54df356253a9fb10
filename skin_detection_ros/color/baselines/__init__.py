"""The baseline methods from the other papers: fixed shapes, AdaBoost and the texture SVM."""
