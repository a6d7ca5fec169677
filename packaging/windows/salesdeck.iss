[Setup]
AppName=Salesdeck
AppVersion={#Version}
ArchitecturesInstallIn64BitMode=x64compatible
DefaultDirName={autopf}\Salesdeck
DisableProgramGroupPage=yes
LicenseFile=LICENSE
OutputBaseFilename=salesdeck-{#Version}-setup
OutputDir=dist
PrivilegesRequiredOverridesAllowed=commandline dialog
SetupIconFile=build\icon.ico
SourceDir=..\..

[Files]
Source: "dist\salesdeck\*"; DestDir: "{app}"; Flags: recursesubdirs ignoreversion

[Icons]
Name: "{autoprograms}\Salesdeck"; Filename: "{app}\salesdeck-window.exe"
