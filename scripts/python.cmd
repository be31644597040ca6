@echo off
rem The checkout's Python, set up first if need be: scripts\python [--extras NAME,NAME] [arguments for Python]
setlocal
set "CHECK=import sys; sys.exit(sys.version_info < (3, 11))"
set FOUND="%~dp0..\.venv\Scripts\python.exe"
%FOUND% -c "%CHECK%" >nul 2>&1 && goto start
set "FOUND=py.exe -3"
%FOUND% -c "%CHECK%" >nul 2>&1 && goto start
set "FOUND=python.exe"
%FOUND% -c "%CHECK%" >nul 2>&1 && goto start
echo LogitLab needs Python 3.11 or newer, and none is on the PATH. 1>&2
exit /b 1
:start
%FOUND% "%~dp0environment.py" %*
exit /b %ERRORLEVEL%
