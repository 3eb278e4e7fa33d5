import type { Paint } from '../text/paint.js';
import { indent } from '../text/words.js';

/** One step of the tour: what it shows, the command that was run, and what that printed. */
export interface DemoStep {
  narration: string;
  command?: string;
  output?: string;
}

export function demoStep({ narration, command, output }: DemoStep, paint: Paint): string {
  const lines = [
    narration && `\n${paint('bold', narration)}`,
    command && paint('cyan', `  $ ${command}`),
    output && indent(output),
  ];
  return lines.filter(Boolean).join('\n');
}
