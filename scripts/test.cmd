@echo off
rem Run the tests, setting up first if need be. Arguments go to pytest.
"%~dp0python.cmd" --extras test -P "%~dp0run_tests.py" %*
