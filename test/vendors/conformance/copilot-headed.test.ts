import { copilotRig } from '../rigs/copilot.js';
import { manifestConformance } from './suite.js';

manifestConformance(copilotRig, 'headed');
