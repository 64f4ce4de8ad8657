import { launch } from "../shared/launch";
import ApprovalWindow from "./ApprovalWindow.svelte";

launch(ApprovalWindow);
