"""Home folders and backups made by earlier versions, which every later version must open.

`python -m tests.homes` adds this version's. Once a version has been published, never make its files again.
"""
