import { opencodeRig } from '../rigs/opencode.js';
import { conformance } from './suite.js';

conformance(opencodeRig, 'headed');
