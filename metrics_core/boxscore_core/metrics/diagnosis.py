"""Every detection of some images, with its verdict and the object that the verdict is about."""

import numpy as np

from ..errors import require
from ..kernels.diagnosis import Diagnoses, diagnose_images
from ..kernels.layout import Array
from ..matching import grid_for, match, rule_for
from ..scope import Scope
from ..threads import run_all, split

ERROR_NAMES = ("", "classification", "localization", "both", "duplicate", "background")
BACKGROUND_IOU = 0.1


class Diagnosis:
    def __init__(self, scope: Scope, images: Array, background_iou: float | None = None) -> None:
        store, iou = scope.store, scope.query.operating_iou
        if background_iou is None:
            background_iou = min(BACKGROUND_IOU, iou)
        require(
            0 < background_iou <= iou, "background_iou", f"over 0 and at most {iou}", background_iou
        )
        self.background_iou = background_iou
        # TIDE's cap is on the image, whatever the classes.
        matching = scope.matching()._replace(iou=(), size_buckets=False, cap_whole_image=True)
        matches = match(store, matching, store.image_ids.in_order(images))
        self.rows, self.images, self.kinds, _ = matches.outcomes
        self.partners = matches.partners()
        self.scores = store.detections.values_at(self.rows)

        count = len(self.rows)
        found = Diagnoses(np.empty(count, np.uint8), np.empty(count, np.int32), np.empty(count))
        wide = rule_for(matching._replace(operating_iou=background_iou, across_classes=True))
        shared = store.scene(), wide, float(rule_for(matching).levels[0])

        def diagnose(first: int, last: int) -> None:
            part, offsets = matches.images[first:last], matches.bounds[first:]
            diagnose_images(*shared, part, offsets, self.kinds, grid_for(store), found)

        run_all(diagnose, split(matches.bounds))
        self.errors, self.objects, self.overlaps = found
