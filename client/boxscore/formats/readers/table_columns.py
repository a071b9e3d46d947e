"""What the columns of a table mean, from their headings."""

import re
from collections.abc import Collection, Mapping, Sequence

from boxscore.formats.options import BOX_FORMATS

# Each role's columns, best first.
Roles = dict[str, list[int]]

COLUMNS_EXAMPLE = "image,class,score,xmin,ymin,xmax,ymax"
IMAGE_HEADINGS = (
    "filename imagename imagefilename imagepath imagefile filepath imgname imgpath fname "
    "image img file path"
)
# For each role, the headings that stand for it, as `plain_heading` spells them.
HEADINGS = {
    "image": IMAGE_HEADINGS,
    "image_id": "imageid imgid",
    "frame": "frameid frame frameidx frameindex framenumber framenum frameno videoframe",
    "video": "video videoid videoname videopath videofile sequence sequenceid seq seqname "
    "clip clipid camera cameraid cam",
    "folder": "folder dir directory",
    "split": "split subset",
    "side": "side",
    "class": "labelname classname categoryname name class label category "
    "classid categoryid labelid cls labels classes categories",
    "score": "score scores confidence confidences conf confidencescore probability prob",
    "left": "xmin x1 left xtl minx bboxleft bboxxmin bboxx1",
    "top": "ymin y1 top ytl miny bboxtop bboxymin bboxy1",
    "right": "xmax x2 right xbr maxx bboxxmax bboxx2",
    "bottom": "ymax y2 bottom ybr maxy bboxymax bboxy2",
    "cx": "cx xc xcenter xcentre centerx centrex",
    "cy": "cy yc ycenter ycentre centery centrey",
    "x": "x bboxx",
    "y": "y bboxy",
    "w": "bboxwidth boxwidth bboxw w width",
    "h": "bboxheight boxheight bboxh h height",
    "bbox": "bbox box bboxes boxes",
    "objects": "objects",
    "image_width": "imagewidth imgwidth imgw",
    "image_height": "imageheight imgheight imgh",
    "width": "width",
    "height": "height",
    "crowd": "iscrowd crowd isgroupof",
    "difficult": "difficult ignore",
    "area": "area",
    # These two are known not to matter.
    "row": "id index unnamed0 indexlevel0 annotationid trackid position partner",
    "detail": "source isoccluded istruncated isdepiction isinside occluded truncated pose "
    "verdict error",
}
_IMAGE_ROLES = ("image", "image_id", "frame")
BOX_COLUMNS = {
    ("left", "top", "right", "bottom"): ("xyxy",),
    ("left", "top", "w", "h"): ("xywh",),
    ("cx", "cy", "w", "h"): ("cxcywh",),
    # Some tools mean the corner by x and y, and some the centre.
    ("x", "y", "w", "h"): ("xywh", "cxcywh"),
    ("bbox",): BOX_FORMATS,
}


def plain_heading(heading: str) -> str:
    return re.sub(r"\([^()]*\)|\[[^][]*\]|[\W_]", "", heading.lower())


def find_roles(headings: Sequence[str], accepted: Mapping[str, str] = HEADINGS) -> Roles:
    spelled = [plain_heading(heading) for heading in headings]
    roles = {
        role: [n for name in names.split() for n, heading in enumerate(spelled) if heading == name]
        for role, names in accepted.items()
    }
    roles = {role: columns for role, columns in roles.items() if columns}
    # Beside another class column, and no image column, "name" is the image's.
    if (
        len(roles.get("class", ())) > 1
        and "name" in spelled
        and roles.keys().isdisjoint(_IMAGE_ROLES)
    ):
        roles["image"] = [spelled.index("name")]
        roles["class"].remove(spelled.index("name"))
    return roles


def box_roles(roles: Collection[str]) -> tuple[str, ...]:
    return next((group for group in BOX_COLUMNS if all(role in roles for role in group)), ())


def holds_boxes(headings: Sequence[str]) -> bool:
    roles = find_roles(headings)
    has_image = not roles.keys().isdisjoint(_IMAGE_ROLES)
    return has_image and (bool(box_roles(roles)) or "objects" in roles)


def number_columns(headings: Sequence[str]) -> set[int]:
    roles = find_roles(headings)
    wanted = {*box_roles(roles), "score", "area"} - {"bbox"}
    return {roles[role][0] for role in wanted if role in roles}
