@echo off
rem The checkout's Python, set up first if need be: scripts\python [--extras NAME,NAME] [arguments for Python]
setlocal
set SETUP="%~dp0environment.py"
set "FOUND="
call :try "%~dp0..\.venv\Scripts\python.exe"
call :try py.exe -3.14
call :try py.exe -3.13
call :try py.exe -3.12
call :try py.exe -3.11
call :try python.exe
if defined FOUND goto start
echo LogitLab needs a 64-bit Python from 3.11 to 3.14, and found none. Install one, and run this again. 1>&2
exit /b 1
:try
if defined FOUND exit /b 0
%1 %2 %SETUP% --is-supported >nul 2>&1
if "%ERRORLEVEL%"=="0" set FOUND=%1 %2
exit /b 0
:start
%FOUND% %SETUP% %*
exit /b %ERRORLEVEL%
