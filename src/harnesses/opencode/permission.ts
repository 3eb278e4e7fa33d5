import * as z from 'zod';
import type { JsonObject } from '../../protocol/agent.js';
import type { Asked } from '../../protocol/request.js';
import { listOf, text } from '../shared/lenient.js';
import { fileDiff, permissionFor } from '../shared/requests.js';
import { toolCall } from '../shared/tools.js';
import { KINDS } from './tools.js';

/** A permission request of either generation. */
export interface Permission {
  /** A tool's name, or what it needs, such as `external_directory`. */
  name: string;
  /** What the rules are matched against. Of a command line, only the simple commands in it. */
  patterns: string[];
  metadata: JsonObject;
  /** The arguments of the call that asks. */
  input?: JsonObject;
}

const changedFile = z.object({ file: text, filePath: text, movePath: text, patch: z.string() });
const changes = z.object({ files: listOf(changedFile), filepath: text, diff: text });
const commandLine = z.object({ command: text, workdir: text });

export function askedPermission({ name, patterns, metadata, input }: Permission): Asked {
  const subject = patterns.filter((pattern) => pattern !== '*').join(', ');
  const title = subject ? `${KINDS.get(name) ?? name}: ${subject}` : name;
  const diff = diffOfChanges(metadata);
  const asked: Asked = { kind: 'permission', title, takesReason: true };
  if (diff) return { ...asked, diff };

  const details = { ...input, ...metadata };
  const { command, workdir } = commandLine.parse(details);
  const runsCommand = ['bash', 'shell', 'external_directory'].includes(name) && command !== undefined;
  if (!runsCommand) {
    const call = toolCall({ id: name, tool: 'other', name, input: input ?? metadata });
    return { ...permissionFor(call), ...asked };
  }
  const whole = name === 'external_directory' ? title : `shell: ${command}`;
  return { ...asked, title: whole, command, text: workdir && `It runs in ${workdir}.` };
}

function diffOfChanges(metadata: JsonObject): string {
  const { files, filepath, diff } = changes.parse(metadata);
  if (files.length === 0) return filepath && diff ? fileDiff(filepath, hunksOf(diff)) : '';
  return files
    .map(({ file, filePath = file, movePath, patch }) =>
      fileDiff([filePath, movePath].filter(Boolean).join(' -> '), hunksOf(patch)),
    )
    .join('\n');
}

function hunksOf(patch: string): string {
  const lines = patch.replace(/\n$/, '').split('\n');
  const first = lines.findIndex((line) => line.startsWith('@@'));
  return (first === -1 ? [] : lines.slice(first)).filter((line) => !line.startsWith('\\')).join('\n');
}
