import type { Backend } from '../backend.js';
import { startDetached } from '../detached.js';

export const tmux: Backend = { choosePlace: () => undefined, startHost: startDetached };
