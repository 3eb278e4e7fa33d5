import { readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { parseJson } from '../../system/json.js';
import type { BridgeContext } from '../bridge.js';

/** Where Claude keeps the user's settings, its transcripts and its status files. */
export function configDirectory({ env, cwd }: Pick<BridgeContext, 'env' | 'cwd'>): string {
  return resolve(cwd, env.CLAUDE_CONFIG_DIR || join(env.HOME ?? homedir(), '.claude'));
}

/** Undefined for a file that is missing or half written. */
export function readJsonFile(path: string): unknown {
  try {
    return parseJson(readFileSync(path, 'utf8'));
  } catch {
    return undefined;
  }
}
