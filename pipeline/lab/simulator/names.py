"""The simulated chain's names in Chinese. It is simulated in English, and renamed as it is written down."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

_REGIONS = "East 华东, North 华北, South 华南, Central 华中, West 西部, Northeast 东北, E-commerce 电商"
_CITIES = """Shanghai 上海, Hangzhou 杭州, Nanjing 南京, Suzhou 苏州, Ningbo 宁波, Wuxi 无锡, Hefei 合肥,
Wenzhou 温州, Changzhou 常州, Nantong 南通, Jiaxing 嘉兴, Shaoxing 绍兴, Beijing 北京, Tianjin 天津,
Jinan 济南, Qingdao 青岛, Taiyuan 太原, Shijiazhuang 石家庄, Yantai 烟台, Tangshan 唐山, Guangzhou 广州,
Shenzhen 深圳, Xiamen 厦门, Fuzhou 福州, Foshan 佛山, Dongguan 东莞, Nanning 南宁, Haikou 海口, Zhuhai 珠海,
Wuhan 武汉, Changsha 长沙, Zhengzhou 郑州, Nanchang 南昌, Luoyang 洛阳, Yichang 宜昌, Chengdu 成都,
Chongqing 重庆, Xi'an 西安, Kunming 昆明, Guiyang 贵阳, Lanzhou 兰州, Shenyang 沈阳, Dalian 大连,
Harbin 哈尔滨, Changchun 长春"""
_SITES = """Central 中心店, Riverside 滨江店, Old Town 老城店, Plaza 广场店, Station 车站店, Lakeside 湖滨店,
North Gate 北门店, South Gate 南门店, East Gate 东门店, West Gate 西门店, Harbour 港湾店, Garden 花园店,
University 大学城店, Airport 机场店, Tower 大厦店, Bridge 大桥店, Market 市集店, Park 公园店,
Hillside 半山店, New Town 新城店, Tech Park 科技园店, Arcade 骑楼店, Galleria 商城店, Square 中央广场店,
Boulevard 大道店, Canal 运河店, Bell Tower 钟楼店, Drum Tower 鼓楼店, Stadium 体育场店, Expo 会展店,
Crossing 十字街店, Terrace 云台店, Springs 泉城店, Orchard 果园店, Wharf 码头店, Pavilion 长亭店,
Meadow 芳草店, Heights 高新店, Commons 邻里店, Junction 枢纽店, Parade 步行街店, Forum 文化街店,
Circle 环岛店, Bay 海湾店, Grove 林荫店"""
_ONLINE = """Tmall 天猫, JD 京东, Douyin 抖音, Vipshop 唯品会, WeChat 微信, Web shop 官网商城, Stores 门店,
Counters 专柜, Outlets 奥莱, flagship 旗舰店, womenswear 女装店, kids 童装店, outlet 折扣店, sport 运动店,
live 直播间, store 小店"""
_GOODS = """Northloom 北织, Hazel Lane 榛巷, Mirren 觅澜, Oku 奥可, Fieldnote 野记, Little Heron 小鹭,
Tempo Lab 拍动, Aster & Ash 紫菀, Bramble 棘果, Kestrel 红隼, Coats 外套, Knitwear 针织, Trousers 裤装,
Dresses 连衣裙, Sport 运动, Shoes 鞋履, Accessories 配饰, down jacket 羽绒服, wool coat 羊毛大衣,
parka 派克服, trench coat 风衣, cardigan 开衫, cashmere jumper 羊绒衫, roll-neck 高领毛衣, jeans 牛仔裤,
chinos 休闲裤, cords 灯芯绒裤, midi dress 中长裙, knit dress 针织裙, fleece 抓绒衣, leggings 紧身裤,
running jacket 跑步夹克, boots 短靴, trainers 运动鞋, scarf 围巾, tote bag 托特包, beanie 针织帽, Black 黑色,
Navy 藏青, Camel 驼色, Ivory 米白, Moss 苔绿, Rust 砖红, Grey 灰色, Plum 梅紫"""
_OTHERS = """Double 11 双11, Midnight coupons 零点发券, Coupon drop 限时发券, Duty manager 值班经理,
ext. 分机, depot 仓, hub 总仓, Silver 银卡, Gold 金卡, Platinum 白金卡, Central depot 华中仓"""
NAMED = ("name", "region", "city", "brand", "category", "manager", "phone", "tier", "period", "scope_id")


def _pairs(*lists: str) -> dict[str, str]:
    pairs = (each.strip().rpartition(" ") for each in ",".join(lists).split(","))
    return {english: chinese for english, _space, chinese in pairs}


_WHOLE, _PARTS = _pairs(_REGIONS), _pairs(_REGIONS, _CITIES, _SITES, _ONLINE, _GOODS, _OTHERS)
_ANY_PART = re.compile(f"({'|'.join(map(re.escape, sorted(_PARTS, key=len, reverse=True)))})(?![a-z]) ?")


@dataclass(frozen=True)
class Names:
    language: str

    def of(self, text: str) -> str:
        if self.language != "zh":
            return text
        return _WHOLE.get(text) or _ANY_PART.sub(lambda found: _PARTS[found[1]], text)

    def rows(self, rows: Iterable[Mapping[str, Any]]) -> list[dict[str, Any]]:
        return [{**row, **{key: self.of(row[key]) for key in NAMED if row.get(key)}} for row in rows]


ENGLISH = Names("en")
