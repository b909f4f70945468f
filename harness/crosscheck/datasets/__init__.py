"""Compare whole data sets in Arrow, a column at a time. judge/values.py decides the cells on the border.

formats/, blocks → source → columns → operands → keys → rows → cells, driven by compare.py
"""
