import { NexusCommand } from '../cli/command.js';
import { demoStep } from '../ui/demo.js';

export class Demo extends NexusCommand {
  static override summary = 'Watch scripted agents talk and land two tasks.';
  static override description = 'It needs no harness, login or tmux.';
  static override examples = ['nexus demo'];

  async run(): Promise<void> {
    await this.parse(Demo);
    const { runDemo } = await import('../demo/tour.js');
    await runDemo((step) => this.out.print(step, demoStep));
  }
}
