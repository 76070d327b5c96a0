"""Generate policies that prevent drift. Nothing here attaches one."""
