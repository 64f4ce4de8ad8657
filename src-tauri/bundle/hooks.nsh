; AI apps keep keylend.exe running. Windows won't replace or delete a running program, but will rename one,
; so it is moved aside: those AI apps carry on, and start the new one at the same path next time.

!macro KEYLEND_MOVE_ASIDE
  ; Left by earlier updates. Any that are still running stay until the next.
  Delete "$INSTDIR\keylend.exe.*.old"
  Delete "$INSTDIR\keylend.exe"
  ${If} ${FileExists} "$INSTDIR\keylend.exe"
    Push $0
    System::Call "kernel32::GetTickCount() i .r0"
    Rename "$INSTDIR\keylend.exe" "$INSTDIR\keylend.exe.$0.old"
    Pop $0
  ${EndIf}
  ClearErrors
!macroend

; Each first asks to close the app, as the installer is about to, so that cancelling there leaves keylend.exe in place.
!macro NSIS_HOOK_PREINSTALL
  !insertmacro CheckIfAppIsRunning "$INSTDIR\${MAINBINARYNAME}.exe" "${PRODUCTNAME}"
  !insertmacro KEYLEND_MOVE_ASIDE
!macroend

!macro NSIS_HOOK_PREUNINSTALL
  !insertmacro CheckIfAppIsRunning "$INSTDIR\${MAINBINARYNAME}.exe" "${PRODUCTNAME}"
  !insertmacro KEYLEND_MOVE_ASIDE
!macroend
