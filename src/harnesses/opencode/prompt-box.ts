// Runs inside the TUI of either generation. Both draw with OpenTUI, and mark their prompt among its editors.

export interface Editor {
  plainText: string;
  isDestroyed: boolean;
  /** `status` names a mode, such as that for shell commands. */
  traits?: { role?: string; status?: string };
  editBuffer: { on(event: 'content-changed', handler: () => void): void };
}

export interface Renderer {
  currentFocusedEditor?: Editor | null;
  on(event: 'focused_editor', handler: () => void): void;
  off(event: 'focused_editor', handler: () => void): void;
}

/** A dialog takes the focus from the prompt, and a menu puts the keys in a mode of its own. */
export function isAtEmptyPrompt({ currentFocusedEditor: editor }: Renderer, keyMode: string): boolean {
  return keyMode === 'base' && editor?.traits?.role === 'prompt' && !editor.traits.status && editor.plainText === '';
}
