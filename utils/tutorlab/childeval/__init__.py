"""ChildEval: does a companion keep a young child's preferences through a long chat?"""
