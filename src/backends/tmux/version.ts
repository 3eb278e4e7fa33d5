import { execa } from 'execa';
import { findProgram, type Environment } from '../../system/programs.js';

export const OLDEST_TMUX = '3.2';

/** Such as `3.3a`. Undefined when tmux is not installed. */
export async function tmuxVersion(env: Environment): Promise<string | undefined> {
  const program = findProgram('tmux', env);
  return program && /\d+\.\d+\w*|master/.exec((await execa(program, ['-V'], { reject: false })).stdout)?.[0];
}
