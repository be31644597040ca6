@echo off
rem Build the self-contained application in dist, setting up first if need be.
"%~dp0python.cmd" --extras bundle "%~dp0build_bundle.py" %*
