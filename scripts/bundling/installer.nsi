; The Windows installer. It writes only to the user's own folders and registry, so it needs no administrator.
; makensis -DVERSION=… -DFOLDER=… -DICON=… -DOUTPUT=… installer.nsi

; A 64-bit installer where NSIS can make one, as Debian's can: Wine may lack the parts that run 32-bit programs.
!if /FileExists "${NSISDIR}\Stubs\zlib-amd64-unicode"
    Target amd64-unicode
!else
    Unicode true
!endif
ManifestDPIAware true
RequestExecutionLevel user
Name "LogitLab"
OutFile "${OUTPUT}"
InstallDir "$LOCALAPPDATA\Programs\LogitLab"

!include MUI2.nsh
!define MUI_ICON "${ICON}"
!define MUI_UNICON "${ICON}"
!define MUI_WELCOMEPAGE_TEXT "This installs LogitLab ${VERSION} for you alone, in your Start menu. It needs no administrator and no network."
!define MUI_FINISHPAGE_RUN "$INSTDIR\LogitLab.exe"
!insertmacro MUI_PAGE_WELCOME
!insertmacro MUI_PAGE_INSTFILES
!insertmacro MUI_PAGE_FINISH
!insertmacro MUI_UNPAGE_CONFIRM
!insertmacro MUI_UNPAGE_INSTFILES
!insertmacro MUI_LANGUAGE English

!define CLASSES "Software\Classes"
!define ENTRY "Software\Microsoft\Windows\CurrentVersion\Uninstall\LogitLab"

; Only what an installer put there, so that a project saved in this folder stays.
!macro RemoveProgram
    ClearErrors
    Delete "$INSTDIR\LogitLab.exe"
    ${If} ${Errors}
        MessageBox MB_ICONSTOP "LogitLab is open. Save your work, close it, and try again." /SD IDOK
        Abort
    ${EndIf}
    Delete "$INSTDIR\logitlab-console.exe"
    RMDir /r "$INSTDIR\_internal"
    RMDir /r "$INSTDIR\licences"
!macroend

!macro AnnounceFileTypes
    System::Call "shell32::SHChangeNotify(i 0x08000000, i 0, p 0, p 0)"
!macroend

Section
    !insertmacro RemoveProgram
    SetOutPath "$INSTDIR"
    File /r "${FOLDER}\*"
    WriteUninstaller "$INSTDIR\Uninstall.exe"
    SetOutPath "$DOCUMENTS" ; where the shortcut starts, and so where files are first looked for
    CreateShortcut "$SMPROGRAMS\LogitLab.lnk" "$INSTDIR\LogitLab.exe"

    WriteRegStr HKCU "${CLASSES}\.logitlab" "" "LogitLab.Project"
    WriteRegStr HKCU "${CLASSES}\LogitLab.Project" "" "LogitLab project"
    WriteRegStr HKCU "${CLASSES}\LogitLab.Project\DefaultIcon" "" "$INSTDIR\LogitLab.exe,0"
    WriteRegStr HKCU "${CLASSES}\LogitLab.Project\shell\open\command" "" '"$INSTDIR\LogitLab.exe" "%1"'
    !insertmacro AnnounceFileTypes

    WriteRegStr HKCU "${ENTRY}" DisplayName "LogitLab"
    WriteRegStr HKCU "${ENTRY}" DisplayVersion "${VERSION}"
    WriteRegStr HKCU "${ENTRY}" DisplayIcon "$INSTDIR\LogitLab.exe"
    WriteRegStr HKCU "${ENTRY}" UninstallString '"$INSTDIR\Uninstall.exe"'
    WriteRegDWORD HKCU "${ENTRY}" NoModify 1
    WriteRegDWORD HKCU "${ENTRY}" NoRepair 1
SectionEnd

Section Uninstall
    !insertmacro RemoveProgram
    Delete "$INSTDIR\Uninstall.exe"
    RMDir "$INSTDIR"
    Delete "$SMPROGRAMS\LogitLab.lnk"
    DeleteRegKey HKCU "${CLASSES}\.logitlab"
    DeleteRegKey HKCU "${CLASSES}\LogitLab.Project"
    DeleteRegKey HKCU "${ENTRY}"
    !insertmacro AnnounceFileTypes
SectionEnd
