import SyncMerge
