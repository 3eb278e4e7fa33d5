// Runs inside the TUI, as a part of runtime/v2/tui.mts.
import type { Editor, Renderer } from '../prompt-box.js';

/**
 * OpenCode 2 keeps a draft for each conversation, in memory, and shows plugins only the prompt on screen.
 * Each conversation gets a prompt of its own, so this notes what was last in each.
 */
export class Drafts {
  /** Conversations, with null for the home screen. */
  readonly places = new Set<string | null>();
  readonly #watched = new WeakSet<Editor>();

  constructor(
    private readonly renderer: Renderer,
    private readonly onScreen: () => string | null,
  ) {
    renderer.on('focused_editor', this.#onFocus);
    this.#onFocus();
  }

  close(): void {
    this.renderer.off('focused_editor', this.#onFocus);
  }

  // A new prompt takes the focus before it has its marks and its text.
  readonly #onFocus = (): void => void setImmediate(() => this.#watch(this.renderer.currentFocusedEditor));

  #watch(editor?: Editor | null): void {
    if (editor?.traits?.role !== 'prompt' || this.#watched.has(editor)) return;
    this.#watched.add(editor);
    const place = this.onScreen();
    const note = (): void => {
      if (!editor.isDestroyed) this.places[editor.plainText === '' ? 'delete' : 'add'](place);
    };
    editor.editBuffer.on('content-changed', note);
    note();
  }
}
