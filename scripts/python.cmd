@echo off
rem The checkout's Python, set up first if need be: scripts\python [--extras NAME,NAME] [arguments for Python]
setlocal
set FOUND="%~dp0..\.venv\Scripts\python.exe"
call :try
for %%P in ("py.exe -3.14" "py.exe -3.13" "py.exe -3.12" "py.exe -3.11" python.exe) do if not defined WORKS (
    set "FOUND=%%~P"
    call :try
)
if defined WORKS goto start
echo LogitLab needs a 64-bit Python from 3.11 to 3.14, and found none. Install one, and run this again. 1>&2
exit /b 1
:try
set "WORKS="
%FOUND% "%~dp0environment.py" --is-supported >nul 2>&1
if "%ERRORLEVEL%"=="0" set WORKS=1
exit /b 0
:start
%FOUND% "%~dp0environment.py" %*
exit /b %ERRORLEVEL%
