@echo off
rem Double-click this to open Moose Referee. The first time, it installs it.
rem It needs no Python and no administrator. uv brings Python, and all goes into the folder OWN.
rem No block below is in brackets, since a folder's name may hold one, as in "moose (1)".
rem A crash has a negative exit code, so codes are compared with 0.
setlocal
chcp 65001 >nul
title Moose Referee
set "OWN=%LOCALAPPDATA%\moose-referee-program"
set "PYTHON=%OWN%\venv\Scripts\python.exe"
pushd "%~dp0"
if not exist pyproject.toml goto packed

if not exist "%PYTHON%" goto install
if not exist vision\hand_landmarker.task goto install
fc /b pyproject.toml "%OWN%\installed" >nul 2>&1
if %errorlevel% equ 0 goto run

:install
echo Перший запуск: встановлюю Лосиного суддю. Потрібні інтернет і кілька хвилин.
echo First start: installing Moose Referee. This needs the internet and a few minutes.
if not exist "%OWN%" mkdir "%OWN%"
if exist "%OWN%\installed" del "%OWN%\installed"
set "UV_UNMANAGED_INSTALL=%OWN%\uv"
set "UV_PYTHON_INSTALL_DIR=%OWN%\python"
set "UV_NO_CACHE=1"
set "UV=%OWN%\uv\uv.exe"
if not exist "%UV%" powershell -NoProfile -ExecutionPolicy Bypass -Command "irm https://astral.sh/uv/install.ps1 | iex"
if not exist "%UV%" goto failed
rem MediaPipe has no build for ARM, so such a computer emulates x86-64.
"%UV%" venv --quiet --clear --no-project --python cpython-3.13-windows-x86_64-none "%OWN%\venv"
if %errorlevel% neq 0 goto failed
"%UV%" pip install --compile-bytecode --python "%PYTHON%" --editable .
if %errorlevel% neq 0 goto failed
copy /b /y pyproject.toml "%OWN%\installed" >nul

:run
rem The referee in this folder is the one that runs, also after the folder has been moved.
set "PYTHONPATH=%CD%"
"%PYTHON%" -m referee start %*
if %errorlevel% neq 0 pause
exit /b

:packed
echo Спершу розпакуйте архів: клацніть його правою кнопкою й виберіть «Видобути все».
echo Unpack the archive first: right-click it and choose Extract All.
pause
exit /b 2

:failed
echo Не вдалося встановити. Перевірте інтернет і місце на диску, тоді запустіть іще раз.
echo The install failed. Check the internet and the room on the disk, then start this again.
pause
exit /b 2
