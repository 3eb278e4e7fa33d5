import type { BackendId } from '../protocol/agent.js';
import type { Backend } from './backend.js';
import { startDetached } from './detached.js';
import { pty } from './pty/index.js';
import { tmux } from './tmux/index.js';

const headless: Backend = { choosePlace: () => ({}), startHost: startDetached };

export const BACKENDS: Record<BackendId, Backend> = { tmux, pty };

export function backendFor(id: BackendId | null): Backend {
  return id === null ? headless : BACKENDS[id];
}
