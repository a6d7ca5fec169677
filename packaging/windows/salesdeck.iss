[Setup]
AppName=Salesdeck
AppVersion={#Version}
ArchitecturesInstallIn64BitMode=x64compatible
ChangesEnvironment=yes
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

[Registry]
Root: HKCU; Subkey: "Environment"; ValueType: expandsz; ValueName: "Path"; ValueData: "{olddata};{app}"; Check: IsOffPath

[Code]
function IsOffPath: Boolean;
var
  Path: String;
begin
  RegQueryStringValue(HKCU, 'Environment', 'Path', Path);
  Result := Pos(';' + Lowercase(ExpandConstant('{app}')) + ';', ';' + Lowercase(Path) + ';') = 0;
end;
