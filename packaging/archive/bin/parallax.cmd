@echo off
rem Runs the parallax command. JAVA_OPTS goes to Java, as in: set JAVA_OPTS=-Xmx16g
setlocal
set "PARALLAX_JAVA=java"
if defined JAVA_HOME set "PARALLAX_JAVA=%JAVA_HOME:"=%\bin\java"
set "PARALLAX_CLASSES="
if exist "%~dp0..\lib\classes.jsa" set PARALLAX_CLASSES="-XX:SharedArchiveFile=%~dp0..\lib\classes.jsa"
rem With a source file, the optimising JIT would spend seconds on javac's own code. Ten times its usual thresholds prevent that. Errors need their stack traces, to name the line.
set "PARALLAX_JIT="
if "%~x2"==".java" set "PARALLAX_JIT=-XX:Tier4InvocationThreshold=50000 -XX:Tier4CompileThreshold=150000 -XX:Tier4BackEdgeThreshold=400000 -XX:-OmitStackTraceInFastThrow"
"%PARALLAX_JAVA%" "-Xlog:cds*=off" -XX:MaxRAMPercentage=75 --enable-native-access=ALL-UNNAMED %PARALLAX_CLASSES% %PARALLAX_JIT% %JAVA_OPTS% -cp "%~dp0..\lib\*;%~dp0..\lib\parquet\*" parallax.cca.cli.Main %*
exit /b %ERRORLEVEL%
