import { emitKeypressEvents, type Interface, type Key as Keypress } from 'node:readline';
import { PassThrough, type Writable } from 'node:stream';
import { withoutControls } from '../../system/controls.js';

/** `name` is the character, or such as `enter`, `pageup` or `ctrl-u`. `text` is what the key would type. */
export interface Key {
  name: string;
  text?: string;
}

/** How long half a key waits for its other half before it counts as Esc. */
const ESCAPE_MS = 50;

/** Reads keys from the bytes written to it. A paste becomes one key that only types, so none of it is a command. */
export function keyReader(onKey: (key: Key) => void): Writable {
  const bytes = new PassThrough();
  let pasted: string | undefined;
  emitKeypressEvents(bytes, { escapeCodeTimeout: ESCAPE_MS } as unknown as Interface);
  return bytes.on('keypress', (character: string | undefined, keypress: Keypress) => {
    if (keypress.name === 'paste-start') pasted = '';
    else if (pasted === undefined) onKey(keyOf(character, keypress));
    else if (keypress.name !== 'paste-end') pasted += character ?? '';
    else {
      onKey({ name: 'paste', text: withoutControls(pasted.replace(/\r\n?/g, '\n')) });
      pasted = undefined;
    }
  });
}

function keyOf(character: string | undefined, { name = '', ctrl, meta }: Keypress): Key {
  if (character && withoutControls(character).replace(/[\n\t]/, '')) return { name: character, text: character };
  if (ctrl) return { name: `ctrl-${name}` };
  if (meta && name !== 'escape') return { name: `alt-${name}` };
  return { name: name === 'return' ? 'enter' : name };
}
