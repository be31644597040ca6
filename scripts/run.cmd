@echo off
rem Start LogitLab, setting up first if need be.
"%~dp0python.cmd" "%~dp0..\main.py" %*
