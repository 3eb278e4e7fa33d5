import { finished } from 'node:stream/promises';
import { toFrame } from '../../../transport/framing.js';
import { dial } from '../../../transport/sockets.js';

export interface InboxPost {
  socket: string;
  text: string;
  /** `next` joins a running turn after its tools, or starts the next one. `now` cuts the response short. */
  priority: 'next' | 'now';
}

/** Writes one prompt to a Claude Code's inbox, which sends no reply. The token marks the sender as its own child. */
export async function postToInbox({ socket, text, priority }: InboxPost, token?: string): Promise<void> {
  const inbox = await dial(socket);
  if (!inbox) throw new Error(`Nothing listens on Claude Code's inbox, ${socket}.`);
  if (token) inbox.write(toFrame({ type: 'auth', token }));
  inbox.resume().end(toFrame({ type: 'user', message: { role: 'user', content: text }, priority }));
  await finished(inbox, { readable: false });
}
