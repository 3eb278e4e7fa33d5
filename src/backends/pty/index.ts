import type { Backend } from '../backend.js';
import { startDetached } from '../detached.js';

export const pty: Backend = { choosePlace: () => undefined, startHost: startDetached };
