// What can be said of a manifest's TUI without starting it.
import { distPath } from '../../install/build.js';
import type { Finding } from '../../protocol/harness-check.js';
import type { ManifestTui } from '../../protocol/manifest.js';
import { fillIn } from '../../protocol/placeholders.js';
import { findProgram } from '../../system/programs.js';
import { findFiles } from './files.js';
import { foundLacking, inMode, revised, type Found } from './finding.js';
import type { Subject } from './subject.js';

const PROVE = 'Add --turn --tui to prove it.';

export function checkHeaded(subject: Subject, tui: ManifestTui, program: string): Finding[] {
  const { file, manifest, harness } = subject;
  const words = [...tui.args, ...Object.values(tui.env), ...tui.side.slice(1)];
  const found = inMode('headed', [
    ['program', 'seen', `${program} exists.`],
    findSide(subject, tui),
    ...findFiles(file, words),
    manifest.tools?.shell
      ? ['tools', 'claimed', `It is told to run the nexus command in its shell. ${PROVE}`]
      : words.some((word) => word.includes('{mcp_config}'))
        ? ['tools', 'claimed', `Its manifest passes it {mcp_config}. ${PROVE}`]
        : ['tools', 'unknown', `It has them only if what speaks for it adds them. ${PROVE}`],
    tui.resume
      ? ['resume', 'claimed', `It keeps its conversation at a revival, by ${tui.resume.join(' ')}.`]
      : ['resume', 'lacks', 'Its manifest has no headed.resume, so each revival starts afresh.'],
    tui.fork && ['fork', 'claimed', `It can be forked, by ${tui.fork.join(' ')}.`],
    ['approval', 'unknown', 'Only a turn shows whether it asks before it runs a command.'],
  ]);
  return revised(found, inMode('headed', foundLacking(harness.headed?.lacks)));
}

function findSide({ env }: Subject, { side: [side] }: ManifestTui): Found | undefined {
  if (side === undefined) return undefined;
  const name = fillIn(side, { node: process.execPath, assets: distPath('runtime') });
  const program = findProgram(name, env);
  return program
    ? ['side', 'seen', `${program} exists.`]
    : ['side', 'failed', `"${name}" was not found, or is not executable. Install it, or fix headed.side.`];
}
